"""Mark a small model from the Hugging Face Hub on a file of puzzles. Needs `transformers`."""

import argparse

from transformers import pipeline

from rummy_agents import TextAgent, arena

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("puzzles")
parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
given = parser.parse_args()
generator = pipeline("text-generation", given.model)
generator.tokenizer.padding_side = "left"


def answer(chats: list) -> list[str]:
    replies = generator(chats, max_new_tokens=64, do_sample=False, batch_size=len(chats))
    return [reply[0]["generated_text"][-1]["content"] for reply in replies]


print(arena.mark_puzzles(TextAgent(answer, chat=True, batch_size=8), given.puzzles))
