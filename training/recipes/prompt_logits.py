"""On a CPU, TRL's fused head projects the prompt onto the vocabulary too, which takes most of a step."""

from typing import Any

import torch

Arguments = tuple[tuple[Any, ...], dict[str, Any]]


def skip_prompt_logits(model: torch.nn.Module, backbone: torch.nn.Module) -> None:
    """Keeps the positions before the first label from the head, and gives them the zeros that TRL would."""
    skipped = 0

    def cut_labels(
        _: torch.nn.Module, positional: tuple[Any, ...], named: dict[str, Any]
    ) -> Arguments | None:
        nonlocal skipped
        skipped, labels = 0, named.get("labels")
        aligned = any(named.get(key) is not None for key in ("shift_labels", "support_ids", "score_ids"))
        if not named.get("fused_lm_head") or labels is None or not labels.is_cpu or aligned:
            return None
        skipped = max(0, int((labels != -100).any(dim=0).int().argmax()) - 1)
        return positional, {**named, "labels": labels[:, skipped:]}

    def cut_states(_: torch.nn.Module, __: object, output: dict[str, torch.Tensor]) -> None:
        if skipped:
            output["last_hidden_state"] = output["last_hidden_state"][:, skipped:]

    def restore(_: torch.nn.Module, __: object, output: dict[str, torch.Tensor] | None) -> None:
        nonlocal skipped
        if output and skipped:
            for name in [name for name, values in output.items() if values.dim() == 2]:
                output[name] = torch.nn.functional.pad(output[name], (skipped, 0))
        skipped = 0

    model.register_forward_pre_hook(cut_labels, with_kwargs=True)
    backbone.register_forward_hook(cut_states)
    model.register_forward_hook(restore, always_call=True)
