"""Cuts a pretrained model down to what two cores can train."""

import argparse
import json
from pathlib import Path

import torch
from tokenizers import Tokenizer
from tokenizers.pre_tokenizers import ByteLevel
from transformers import PreTrainedTokenizerFast

from recipes.bridge import Bridge, BridgeSettings
from recipes.chat import Chat
from recipes.files import Row, user_path
from recipes.labelled_groups import GroupSettings, draw_groups
from recipes.models import load_tokenizer, load_weights
from recipes.tasks import read_tasks


def write_small_model(name: str, layers: int, prompts: list[list[Row]], folder: Path) -> None:
    """Keeps the first layers, and only the tokens in use: the whole output layer costs eight others."""
    model, tokenizer = load_weights(name, layers, "float32"), load_tokenizer(name)
    chat = Chat(tokenizer)
    texts = [*map(chat.render, prompts), "\\boxed{1,2}", "\\boxed{}"]
    used = "\n".join({token for text in texts for token in tokenizer.tokenize(text)})
    # A token's pieces stay too, so that the texts split as before. Other text falls back on bytes.
    always = {*ByteLevel.alphabet(), *tokenizer.get_added_vocab()}
    layout = json.loads(tokenizer.backend_tokenizer.to_str())
    encoding = layout["model"]
    kept = {token: old for token, old in encoding["vocab"].items() if token in always or token in used}
    encoding["vocab"] = {token: new for new, token in enumerate(kept)}
    encoding["merges"] = [pair for pair in encoding["merges"] if "".join(pair) in kept]
    PreTrainedTokenizerFast(  # type: ignore[no-untyped-call]
        tokenizer_object=Tokenizer.from_str(json.dumps(layout)),
        chat_template=tokenizer.chat_template,
        **tokenizer.special_tokens_map,
    ).save_pretrained(folder)

    rows = model.get_input_embeddings().weight.detach()[list(kept.values())]
    model.resize_token_embeddings(len(kept))
    with torch.no_grad():
        model.get_input_embeddings().weight.copy_(rows)
    model.save_pretrained(folder)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.small_model", description=__doc__)
    parser.add_argument(
        "--data", type=user_path, required=True, metavar="DIR", help="of `npm run example-data`"
    )
    parser.add_argument("--out", type=user_path, required=True, metavar="DIR")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--layers", type=int, default=1)
    given = parser.parse_args()
    settings = GroupSettings(candidates=given.data / "candidates.jsonl")
    with Bridge(BridgeSettings().command()) as bridge:
        groups = draw_groups(bridge, read_tasks(given.data / "tasks.jsonl"), settings, 1, 0)
    write_small_model(given.model, given.layers, [group["prompt"] for group in groups], given.out)


if __name__ == "__main__":
    main()
