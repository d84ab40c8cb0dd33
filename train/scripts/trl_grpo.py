"""Train a language model on the puzzles with TRL's GRPO. Needs `pip install trl`.

rummy puzzles --count 10000 --seed 1 --out train.jsonl
python train/scripts/trl_grpo.py train.jsonl --model HuggingFaceTB/SmolLM2-135M-Instruct
"""

import argparse

import torch
from datasets import load_dataset
from trl import GRPOConfig, GRPOTrainer

from rummy_agents.text import puzzle_reward

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("puzzles")
parser.add_argument("--model", required=True, help="a name on the Hugging Face Hub, or a folder")
parser.add_argument("--steps", type=int, default=1000)
parser.add_argument("--group", type=int, default=8, help="answers to each puzzle")
parser.add_argument("--tokens", type=int, default=512, help="the longest answer")
parser.add_argument("--out", default="runs/grpo")
given = parser.parse_args()

puzzles = load_dataset("json", data_files=given.puzzles, split="train")
puzzles = puzzles.map(lambda row: {"prompt": [{"role": "user", "content": row["prompt"]}]})
has_gpu = torch.cuda.is_available()
config = GRPOConfig(
    output_dir=given.out,
    max_steps=given.steps,
    num_generations=given.group,
    per_device_train_batch_size=given.group,
    max_completion_length=given.tokens,
    use_cpu=not has_gpu,
    bf16=has_gpu and torch.cuda.is_bf16_supported(),
    logging_steps=1,
    report_to="none",
)
trainer = GRPOTrainer(given.model, reward_funcs=puzzle_reward, args=config, train_dataset=puzzles)
trainer.train()
trainer.save_model()
