"""Has TRL's DPO or KTO trainer take one step on an unchanged file from `patchjury export`."""

import argparse
import math
import os
import sys
import tempfile
from pathlib import Path


def take_step(method: str, export: Path, model: str, folder: str) -> tuple[int, float, float]:
    """The rows that the trainer kept, the loss, and the largest change of a weight."""
    import trl
    from datasets import load_dataset

    dataset = load_dataset("json", data_files=str(export), split="train", cache_dir=folder)
    config, trainer_class = (
        (trl.DPOConfig, trl.DPOTrainer) if method == "dpo" else (trl.KTOConfig, trl.KTOTrainer)
    )
    settings = config(
        output_dir=folder,
        max_steps=1,
        # KTO estimates its KL term from the other rows of a batch.
        per_device_train_batch_size=1 if method == "dpo" else 2,
        # The default cuts a long row at its end, which is where the diff is.
        max_length=None,
        learning_rate=1e-5,
        bf16=False,
        save_strategy="no",
        report_to="none",
    )
    trainer = trainer_class(model=model, args=settings, train_dataset=dataset)
    before = [weights.detach().clone() for weights in trainer.model.parameters()]
    loss = trainer.train().training_loss
    pairs = zip(before, trainer.model.parameters(), strict=True)
    return (
        len(trainer.train_dataset),
        loss,
        max(float((new.detach() - old).abs().max()) for old, new in pairs),
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("method", choices=["dpo", "kto"])
    parser.add_argument("export", type=Path)
    parser.add_argument("--model", required=True, help="a causal language model, or its folder")
    arguments = parser.parse_args()
    # Read when the libraries load.
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.environ["HF_UPDATE_DOWNLOAD_COUNTS"] = "0"
    with tempfile.TemporaryDirectory() as folder:
        rows, loss, change = take_step(arguments.method, arguments.export, arguments.model, folder)
    print(f"{arguments.export.name}: {rows} rows, loss {loss:.4f}, largest change of a weight {change:.1e}")
    return 0 if math.isfinite(loss) and change > 0 else 1


if __name__ == "__main__":
    sys.exit(main())
