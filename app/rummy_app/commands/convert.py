from rummy_app.commands.flags import File, Name, RulesName


def convert(
    model: Name,
    /,
    *,
    out: File | None = None,
    rules: RulesName = "classic",
    vec_normalize: File | None = None,
    allow_pickle: bool = False,
) -> None:
    """Turn your own MaskablePPO model into an agent file.

    Args:
        model: The `.zip` file that Stable-Baselines3 saved.
        out: The agent file to write. By default it is the model's name, ending in `.onnx`.
        vec_normalize: The saved `VecNormalize` that the model was trained under, if there was one.
        allow_pickle: You must give this flag. Opening such a model runs code in it, so convert
            only one that you trust.
    """
    from rummy_env.errors import InputError, printable

    if not allow_pickle:
        raise InputError(
            f"{printable(model)}: opening an SB3 model unpickles it, which can run any code. If "
            "you made it or trust it, add --allow-pickle"
        )

    import rummy_train

    written = rummy_train.convert(model, out, rules, vec_normalize)
    print(f"Wrote {printable(written)}")
