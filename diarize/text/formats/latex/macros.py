"""Expanding the commands and environments that a LaTeX file defines for itself.

This works on the source, before parsing: a definition may open what only another one closes.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from diarize.errors import InputError
from diarize.text.formats.latex import commands
from diarize.text.formats.limits import TOO_DEEP, check_latex

_NAME = r"[a-zA-Z]+"
_TOKEN = re.compile(
    r"%[^\n]*|\\(?:url|href)\{[^{}\n]*\}"
    r"|\\(?P<verb>verb\*?|lstinline(?:\[[^\]\n]{0,200}\])?|mint(?:inline)?\{\w+\})"
    r"(?P<code>(?P<fence>[^\w\s{\[*]).{0,500}?(?P=fence))"
    r"|\\(?P<edge>begin|end)\s*\{(?P<environment>[^{}\n]{1,50})\}"
    # An assignment such as \parindent=0pt.
    r"|(?P<setting>\\[a-z]*(?:skip|indent|kern|width|height|sep|margin|penalty|tolerance)"
    r"(?: *= *-?[\d.]+|(?: *-?[\d.]+(?= ?(?:pt|em|ex|cm|mm|in)\b)))(?: ?(?:pt|em|ex|cm|mm|in)\b)?)"
    rf"|\\(?P<command>{_NAME})|\\.",
)
_GROUP_TOKEN = re.compile(r"\\.|%[^\n]*|[{}\]]", re.DOTALL)
_SINGLE_TOKEN = re.compile(r"\\[a-zA-Z@]+|\\?[^}]|", re.DOTALL)
_SPACE = re.compile(r"[ \t]*(?:%[^\n]*\n[ \t]*)*(?:\n(?![ \t]*\n)[ \t]*)?")
_PARAMETER = re.compile(r"#([1-9#])")
_PARAMETER_TEXT = re.compile(r"[^{}]{0,100}")
_FILE_NAME = re.compile(r'"[^"\n]*"|[^\s\\{}%]+')
# A command that tests or loops cannot be followed here, and stays unknown.
_PROGRAM = re.compile(r"\\(?:if|expandafter|csname|futurelet|loop|[a-zA-Z]*@[a-zA-Z])")
_EQUALS = re.compile(r" *=? *")
_OPEN_COMMAND = re.compile(rf"\\{_NAME}(?=#|\Z)")
_XPARSE_ARGUMENT = re.compile(r"([mos])|O\{([^{}]*)\}")
_INNER_ENVIRONMENT = re.compile(rf"\\(end)?({'|'.join(commands.ENVIRONMENT_KINDS)})\b")
# A command or an environment that a definition uses, unless it defines that one anew.
_USE = re.compile(
    rf"\\(?:[gex]?def|let|renewcommand) *\{{?\\{_NAME}|\\(begin\{{[^{{}}]*\}}|{_NAME})"
)
_DEEPEST = 200
# Starting on an expansion takes as long as reading this many characters.
_OVERHEAD = 20


class _Definition(NamedTuple):
    """`arguments` has pylatexenc's sign and the default of each. `end` closes an environment."""

    arguments: list[tuple[str, str]]
    body: str
    end: str = ""


@dataclass
class _Input:
    text: str
    position: int = 0


def _fenced(text: str) -> str:
    """`text` with "{}" outside a line end at its edge, which must not add up to a blank line."""
    inner = text.strip(" \t")
    return "{}" * inner.startswith("\n") + text + "{}" * inner.endswith("\n")


def _filled(body: str, values: list[str]) -> str:
    check_latex(len(body) + body.count("#") * max(map(len, values), default=0))
    numbered = {"#": "#"} | {str(n): _fenced(value) for n, value in enumerate(values, 1)}
    # A space keeps a command's name apart from the letters that come to follow it.
    spaced = _OPEN_COMMAND.sub(r"\g<0> ", body)
    return _fenced(_PARAMETER.sub(lambda match: numbered.get(match[1], ""), spaced)) or "{}"


class _Expander:
    def __init__(self, source: str, is_known: Callable[[str], bool]) -> None:
        self._inputs = [_Input(source)]
        self._is_known = is_known
        self._size = len(source)
        self._commands: dict[str, _Definition] = {}
        self._environments: dict[str, _Definition] = {}
        self._endings: dict[str, list[str]] = {}
        self._verbatim = set(commands.VERBATIM)
        self._in_preamble = False

    def expand(self, has_preamble: bool) -> str:
        self._in_preamble = has_preamble
        pieces = []
        while self._inputs:
            own = self._inputs[-1]
            token = _TOKEN.search(own.text, own.position)
            pieces.append(own.text[own.position : token.start() if token else None])
            if token:
                own.position = token.end()
                pieces.append(self._replacement(token))
            else:
                self._inputs.pop()
        return "".join(pieces)

    def _replacement(self, token: re.Match[str]) -> str:
        name = token["command"]
        if token["environment"]:
            return self._environment(token["edge"], token["environment"])
        if token["verb"]:
            return "\\verb" + token["code"]
        if token["setting"]:
            return "{}"
        if not name:
            is_address = token[0].startswith(("\\url", "\\href"))
            return re.sub(r"(?<!\\)([%$])", r"\\\1", token[0]) if is_address else token[0]
        if self._define(name):
            return "{}"
        if name in self._commands and not self._in_preamble:
            self._call(self._commands[name])
            return ""
        if name == "input" and self._peek() != "{":
            self._match(_SPACE)
            return f"\\input{{{self._match(_FILE_NAME)}}}"
        return token[0]

    def _call(self, definition: _Definition) -> None:
        body = definition.body.removesuffix("\\xspace")
        if body == definition.body:
            self._match(_SPACE)
        self._push(_filled(body, self._values(definition)))

    def _environment(self, edge: str, name: str) -> str:
        self._in_preamble &= name != "document"
        if edge == "begin" and name in self._verbatim:
            own, closing = self._inputs[-1], f"\\end{{{name}}}"
            end = own.text.find(closing, own.position)
            code = own.text[own.position : end if end >= 0 else None]
            own.position += len(code) + len(closing)
            return f"\\begin{{verbatim}}{code}\\end{{verbatim}}"
        if edge == "begin" and name in self._environments:
            definition = self._environments[name]
            values = self._values(definition)
            self._endings.setdefault(name, []).append(_filled(definition.end, values))
            self._push(_filled(definition.body, values))
        elif edge == "end" and self._endings.get(name):
            self._push(self._endings[name].pop())
        else:
            return f"\\{edge}{{{name}}}"
        return ""

    def _push(self, text: str) -> None:
        self._size += len(text) + _OVERHEAD
        check_latex(self._size)
        if len(self._inputs) > _DEEPEST:
            raise InputError(TOO_DEEP)
        self._inputs.append(_Input(text))

    def _match(self, pattern: re.Pattern[str]) -> str:
        """Read what `pattern` matches at the current place, which may be nothing."""
        own = self._inputs[-1]
        match = pattern.match(own.text, own.position)
        own.position = match.end() if match else own.position
        return match[0] if match else ""

    def _peek(self) -> str:
        """The next character after any space. An argument may follow the end of an expansion."""
        while True:
            own = self._inputs[-1]
            space = _SPACE.match(own.text, own.position)
            start = space.end() if space else own.position
            if start < len(own.text) or len(self._inputs) == 1:
                return own.text[start : start + 1]
            self._inputs.pop()

    def _argument(self, sign: str = "{") -> str | None:
        """Read an argument without its brackets, or return None if an optional one is absent."""
        opening = self._peek()
        if opening != sign and sign != "{":
            return None
        self._match(_SPACE)
        if opening != sign or sign == "*":
            return self._match(_SINGLE_TOKEN)
        own, depth = self._inputs[-1], 0
        start, end = own.position + 1, len(own.text)
        for token in _GROUP_TOKEN.finditer(own.text, start):
            if not depth and token[0] == ("}" if sign == "{" else "]"):
                end = token.start()
                break
            depth += (token[0] == "{") - (token[0] == "}")
        own.position = min(end + 1, len(own.text))
        return own.text[start:end]

    def _required(self) -> str:
        return self._argument() or ""

    def _values(self, definition: _Definition) -> list[str]:
        values = ((self._argument(sign), default) for sign, default in definition.arguments)
        return [default if value is None else value for value, default in values]

    def _signature(self, definer: str) -> list[tuple[str, str]]:
        if definer.endswith("def"):
            return [("{", "")] * self._match(_PARAMETER_TEXT).count("#")
        if "Document" in definer:
            found = _XPARSE_ARGUMENT.findall(self._required())
            return [({"m": "{", "s": "*"}.get(letter, "["), default) for letter, default in found]
        count, default = self._argument("["), self._argument("[")
        optional = [] if default is None else [("[", default)]
        number = int(count) if count and count in tuple("123456789") else 0
        return optional + [("{", "")] * (number - len(optional))

    def _define(self, definer: str) -> bool:
        """Read the definition that the command `definer` starts, if it starts one."""
        kind = commands.DEFINERS.get(definer)
        if not kind:
            return False
        self._argument("*")
        own_name = self._argument("[") if kind == "verbatim" else None
        name = self._required().strip().lstrip("\\")
        if kind == "alias":
            self._match(_EQUALS)
            other = self._required()
            # The copy of an unknown command stays unknown, since that may be redefined by it.
            if other[1:] in self._commands or self._is_known(other[1:]):
                copy = self._commands.get(other[1:], _Definition([], other))
                self._add_command(definer, name, copy)
        elif kind == "command":
            self._add_command(
                definer, name, _Definition(self._signature(definer), self._required())
            )
        elif kind == "environment":
            arguments, body = self._signature(definer), self._required()
            has_body = definer.endswith("Environ")
            parts = body.partition("\\BODY")[::2] if has_body else (body, self._required())
            self._add_environment(name, arguments, *parts)
        else:
            self._verbatim.add((own_name or name + "code") if definer == "newminted" else name)
            self._signature(definer)
            while self._peek() == "{":
                self._required()
        return True

    def _is_recursive(self, name: str, body: str) -> bool:
        """Whether `body` leads back to `name`. What would end that loop cannot be followed here."""
        bodies, seen = [body], {""}
        while bodies and name not in seen:
            uses = _USE.findall(bodies.pop())
            self._size += len(uses)
            check_latex(self._size)
            for use in set(uses) - seen:
                seen.add(use)
                environment = use.removeprefix("begin{").removesuffix("}")
                defined = self._commands if environment == use else self._environments
                if own := defined.get(environment):
                    bodies.append(own.body + own.end)
        return name in seen

    def _add_command(self, definer: str, name: str, definition: _Definition) -> None:
        """A known command that is only restyled keeps its meaning, as `\\section` must."""
        is_new = definer.lower().startswith("new") and name not in commands.BLOCK_KINDS
        if _PROGRAM.search(definition.body) or self._is_recursive(name, definition.body):
            self._commands.pop(name, None)
        elif is_new or name in self._commands or not self._is_known(name):
            self._commands[name] = definition

    def _add_environment(
        self, name: str, arguments: list[tuple[str, str]], begin: str, end: str
    ) -> None:
        if name in commands.KNOWN_ENVIRONMENTS or self._is_recursive(f"begin{{{name}}}", begin):
            return
        # Inside a definition, \quote and \endquote stand for \begin{quote} and \end{quote}.
        begin, end = (
            _INNER_ENVIRONMENT.sub(lambda match: f"\\{match[1] or 'begin'}{{{match[2]}}}", part)
            for part in (begin, end)
        )
        is_quotation = commands.kind_of_environment(name) == "quotation"
        opening, closing = ("\\begin{quote}", "\\end{quote}") if is_quotation else ("{", "}")
        self._environments[name] = _Definition(arguments, opening + begin, f"{end}\n{closing}")


def expand_macros(source: str, is_known: Callable[[str], bool], has_preamble: bool) -> str:
    """The source without its definitions, with their uses expanded and all code in `verbatim`."""
    return _Expander(source, is_known).expand(has_preamble)
