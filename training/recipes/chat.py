"""Turns conversations with tools into tokens, as the editor does when it serves the model."""

import json
from collections.abc import Sequence
from itertools import takewhile
from os.path import commonprefix

from jinja2 import TemplateError

from recipes import RecipeError
from recipes.files import Row
from recipes.models import Tokenizer

MARK = "patchjury_mark"
QUESTION = {"role": "user", "content": "?"}
ANSWER = {"role": "assistant", "content": MARK}
PROBE = {"name": MARK, "description": "", "parameters": {"type": "object", "properties": {}}}


def compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def call_as_text(name: str, arguments: object) -> str:
    return f"<tool_call>\n{compact({'name': name, 'arguments': arguments})}\n</tool_call>"


def plainly(message: Row) -> Row:
    if message["role"] == "tool":
        return {"role": "user", "content": f"<tool_response>\n{message['content']}\n</tool_response>"}
    functions = [call["function"] for call in message.get("tool_calls") or []]
    parts = [message.get("content"), *(call_as_text(one["name"], one["arguments"]) for one in functions)]
    return {"role": message["role"], "content": "\n".join(filter(None, parts))}


def with_tools_as_text(messages: Sequence[Row], tools: Sequence[Row], system_role: str) -> list[Row]:
    """The twin of `withToolsAsText` in core/llm/prompts.ts."""
    turns = [plainly(message) for message in messages]
    if tools:
        listed = [compact(tool["function"]) for tool in tools]
        guide = [
            "You have these tools:",
            *listed,
            "To use one, write:",
            call_as_text("NAME", {"KEY": "VALUE"}),
        ]
        turns.insert(int(turns[0]["role"] == "system"), {"role": "system", "content": "\n".join(guide)})
    joined: list[Row] = []
    for turn in turns:
        role = system_role if turn["role"] == "system" else turn["role"]
        if joined and joined[-1]["role"] == role:
            joined[-1]["content"] += "\n\n" + turn["content"]
        else:
            joined.append({**turn, "role": role})
    return joined


class Chat:
    """Uses the model's own template. Where that ignores tools, they are written into the messages."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokenizer = tokenizer
        self.knows_tools = self._shows([QUESTION], [{"type": "function", "function": PROBE}])
        knows_system = self._shows([{"role": "system", "content": MARK}, QUESTION], [])
        self._system_role = "system" if knows_system else "user"
        closing = self.encode(self.render([QUESTION, ANSWER], reply=False).partition(MARK)[2].lstrip())
        special = [token for token in closing if token in tokenizer.added_tokens_decoder]
        if not special:
            raise RecipeError(
                f"The chat template of {tokenizer.name_or_path} ends a turn with no special token"
            )
        self.end_of_turn: int = special[0]
        self.stop_ids: list[int] = sorted({self.end_of_turn, tokenizer.eos_token_id} - {None})
        self._end_text = self.decode([self.end_of_turn])

    def encode(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False, verbose=False))

    def decode(self, ids: Sequence[int]) -> str:
        # Some models' tool-call tags are special tokens.
        return str(self.tokenizer.decode(list(ids), skip_special_tokens=False))

    def render(self, messages: Sequence[Row], tools: Sequence[Row] = (), reply: bool = True) -> str:
        """With `reply`, the text ends where the model's next turn begins."""
        if self.knows_tools:
            return self._template(messages, tools, reply)
        return self._template(with_tools_as_text(messages, tools, self._system_role), [], reply)

    def prompt(self, messages: Sequence[Row], tools: Sequence[Row] = ()) -> list[int]:
        return self.encode(self.render(messages, tools))

    def between_turns(self, messages: Sequence[Row]) -> list[int]:
        """What follows the model's end-of-turn token, up to the start of its next turn."""
        after_mark = self.render([QUESTION, ANSWER, *messages]).partition(MARK)[2]
        return self.encode(after_mark.partition(self._end_text)[2])

    def turn(self, message: Row) -> list[int]:
        """What the model would have to sample to say `message`, with its end-of-turn token."""
        whole = self.render([QUESTION, message], reply=False)
        said = whole[len(commonprefix([whole, self.render([QUESTION])])) :]  # noqa: RUF071
        return [*self.encode(said.rpartition(self._end_text)[0] or said), self.end_of_turn]

    def conversation(self, messages: Sequence[Row], tools: Sequence[Row] = ()) -> tuple[list[int], list[int]]:
        """Tokens as an episode lays them out, to the model's last turn, and a mask that is 1 on its turns."""
        ids: list[int] = []
        mask: list[int] = []
        opening = list(takewhile(lambda message: message["role"] != "assistant", messages))
        heard: list[Row] = []
        for message in messages[len(opening) :]:
            if message["role"] != "assistant":
                heard.append(message)
                continue
            given = self.between_turns(heard) if ids else self.prompt(opening, tools)
            said = self.turn(message)
            ids += given + said
            mask += [0] * len(given) + [1] * len(said)
            heard = []
        return ids, mask

    def _template(self, messages: Sequence[Row], tools: Sequence[Row], reply: bool) -> str:
        return str(
            self.tokenizer.apply_chat_template(
                list(messages), tools=[*tools] or None, add_generation_prompt=reply, tokenize=False
            )
        )

    def _shows(self, messages: Sequence[Row], tools: Sequence[Row]) -> bool:
        try:
            return MARK in self._template(messages, tools, True)
        except TemplateError:
            return False
