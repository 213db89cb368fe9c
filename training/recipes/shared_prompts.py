"""GRPO for long prompts and short answers: what rollouts have in common goes through the model once."""

import contextlib
import copy
from collections.abc import Iterable, Sequence
from typing import Any, Self

import torch
from torch import Tensor
from transformers import DynamicCache
from trl import GRPOConfig, GRPOTrainer

from recipes import RecipeError
from recipes.models import Model

Tokens = tuple[int, ...]
PLAIN = {
    "activation_checkpointing": False,
    "use_vllm": False,
    "top_p": 1.0,
    "top_k": 0,
    "min_p": None,
    "repetition_penalty": 1.0,
    "generation_kwargs": None,
}


class Stored(Exception):
    """Ends a forward pass that has given all that was wanted of it."""


class PromptCache(DynamicCache):
    """Answers need only a prompt's keys and values, so reading stops once the last layer's are stored."""

    last_layer: int | None = None

    def update(
        self,
        key_states: Tensor,
        value_states: Tensor,
        layer_idx: int,
        *more: Any,  # noqa: ANN401
        **named: Any,  # noqa: ANN401
    ) -> tuple[Tensor, Tensor]:
        stored = super().update(key_states, value_states, layer_idx, *more, **named)
        if layer_idx == self.last_layer:
            raise Stored
        return stored

    def after(self, model: Model, tokens: Tokens) -> Self:
        # A layer replaces its tensors as it grows, so copies can share them, and their gradients.
        longer = copy.copy(self)
        longer.layers = [copy.copy(layer) for layer in self.layers]
        if tokens:
            longer.last_layer = model.config.num_hidden_layers - 1
            with contextlib.suppress(Stored):
                model(input_ids=torch.tensor([tokens], device=model.device), cache=longer, use_cache=True)
            longer.last_layer = None
        return longer


class Tree:
    """The answers to one prompt. Each distinct start of one is a node, which sees only those above it."""

    def __init__(self, model: Model, opening: PromptCache, rest: Tokens, temperature: float) -> None:
        self.model, self.temperature = model, temperature
        self.cache = opening.after(model, rest[:-1])
        # The prompt's last token is the root: the node of the empty start.
        self.root, self.root_position = rest[-1], self.cache.get_seq_length()
        self.log_probs: dict[Tokens, Tensor] = {}

    def grow(self, starts: Iterable[Tokens]) -> None:
        """Finds what may follow each of `starts`, which are new. Each comes after the one it extends."""
        new, device = list(dict.fromkeys(starts)), self.model.device
        above = [[start[: len(node)] == node for node in (*self.log_probs, *new)] for start in new]
        seen = torch.nn.functional.pad(
            torch.tensor(above, device=device), (self.root_position, 0), value=True
        )
        logits = self.model(
            input_ids=torch.tensor([[start[-1] if start else self.root for start in new]], device=device),
            position_ids=torch.tensor([[self.root_position + len(start) for start in new]], device=device),
            attention_mask=torch.where(seen, 0.0, -torch.inf).to(self.model.dtype)[None, None],
            cache=self.cache,
            use_cache=True,
        ).logits[0]
        self.log_probs.update(zip(new, (logits.float() / self.temperature).log_softmax(-1), strict=True))


def trees_of(model: Model, prompts: Sequence[Tokens], temperature: float) -> Iterable[tuple[Tree, list[int]]]:
    """A tree for each distinct prompt, with its rows. All share the instructions that they open with."""
    first, last = min(prompts), max(prompts)
    longest = min(map(len, prompts)) - 1
    shared = next((at for at in range(longest) if first[at] != last[at]), longest)
    opening = PromptCache().after(model, first[:shared])
    for prompt in dict.fromkeys(prompts):
        rows = [row for row, other in enumerate(prompts) if other == prompt]
        yield Tree(model, opening, prompt[shared:], temperature), rows


def check_sharing(arguments: GRPOConfig) -> None:
    for key, plain in PLAIN.items():
        if getattr(arguments, key) not in (plain, None):
            raise RecipeError(f"share_prompts does not work with {key} = {getattr(arguments, key)}")


class SharedPromptTrainer(GRPOTrainer):  # type: ignore[misc]
    """Gives TRL's log-probabilities and gradients, for one process, full attention and plain sampling."""

    def prediction_step(
        self, _model: Model, inputs: object, *_: object, **__: object
    ) -> tuple[None, None, None]:
        """Logs the rewards. The loss would say nothing, for a second pass."""
        self._prepare_inputs(inputs)
        return None, None, None

    def _tokenize_prompts(self, prompts: list[object]) -> tuple[list[list[int]], None, dict[str, object]]:
        distinct = [prompt for row, prompt in enumerate(prompts) if prompts.index(prompt) == row]
        ids = super()._tokenize_prompts(distinct)[0]
        return [ids[distinct.index(prompt)] for prompt in prompts], None, {}

    @torch.no_grad()
    def _generate_single_turn(
        self, prompt_ids: list[list[int]], *_: object
    ) -> tuple[list[list[int]], None, None]:
        answers: list[Tokens] = [()] * len(prompt_ids)
        for tree, rows in trees_of(self.model, [tuple(ids) for ids in prompt_ids], self.temperature):
            for _step in range(self.args.max_completion_length):
                tree.grow(answers[row] for row in rows)
                for start in dict.fromkeys(answers[row] for row in rows):
                    alike = [row for row in rows if answers[row] == start]
                    tokens = tree.log_probs[start].exp().multinomial(len(alike), replacement=True)
                    for row, token in zip(alike, tokens.tolist(), strict=True):
                        answers[row] = (*start, token)
                rows = [row for row in rows if answers[row][-1] not in self.eos_token_ids]
                if not rows:
                    break
        return [list(answer) for answer in answers], None, None

    def _get_per_token_logps_and_entropies(
        self,
        model: Model,
        input_ids: Tensor,
        attention_mask: Tensor,
        logits_to_keep: int,
        *_: object,
        **__: object,
    ) -> tuple[Tensor, Tensor, None]:
        def unpadded(part: slice) -> list[Tokens]:
            pairs = zip(input_ids[:, part], attention_mask[:, part].bool(), strict=True)
            return [tuple(ids[mask].tolist()) for ids, mask in pairs]

        prompts, answers = unpadded(slice(-logits_to_keep)), unpadded(slice(-logits_to_keep, None))
        log_probs = torch.zeros(len(prompts), logits_to_keep, device=input_ids.device)
        entropies = torch.zeros_like(log_probs)
        for tree, rows in trees_of(model, prompts, self.temperature):
            places = [(row, at) for row in rows for at in range(len(answers[row]))]
            tree.grow(answers[row][:at] for row, at in places)
            table = torch.stack(list(tree.log_probs.values()))
            numbers = {start: number for number, start in enumerate(tree.log_probs)}
            nodes = [numbers[answers[row][:at]] for row, at in places]
            where = [row for row, _at in places], [at for _row, at in places]
            log_probs[where] = table[nodes, [answers[row][at] for row, at in places]]
            entropies[where] = -(table.exp() * table).sum(-1)[nodes]
        return log_probs, entropies, None
