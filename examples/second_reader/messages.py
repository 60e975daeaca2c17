"""Finding records in commit messages and notes (spec/messages.md)."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, takewhile

from records import (
    ADVICE,
    NATIVE,
    SINGLE,
    SPACE,
    Block,
    Trailer,
    canonical,
    lower,
    native,
)

SCISSORS = "# ------------------------ >8 ------------------------"
CHERRY_PICK = "(cherry picked from commit "
SQUASH = "Squashed commit of the following:"
TAKES_PROSE = ADVICE | {"Verified", "Unverified", "Expires"}
BEFORE_ID = NATIVE[: NATIVE.index("Record-Id")]
RIDERS = {lower(key): key for key in ("X-Scar-Written-By", "X-Scar-Reverts", "X-Scar-Left")}
MAX_VALUE_BYTES = 64 * 1024
MAX_TRAILERS = 1000


@dataclass
class Piece:
    """Trailers on lines `start` up to `end`. A run is a piece that has absorbed others."""

    trailers: list[Trailer]
    start: int
    end: int
    indent: int = 0
    prose_before: bool = False
    prose_after: bool = False
    wrapped: bool = False
    recovered: bool = True
    holds_final_block: bool = False

    @property
    def keys(self) -> set[str]:
        return {native(key) for key, _ in self.trailers} - {""}

    @property
    def has_id(self) -> bool:
        return any(native(key) == "Record-Id" and " " not in value for key, value in self.trailers)


@dataclass
class Reading:
    """The canonical blocks of a text, each with whether it was recovered."""

    records: list[tuple[Block, bool]] = field(default_factory=list)
    left_out: int = 0

    def add(self, runs: list[Piece]) -> None:
        """Add the records of some runs, which share one limit on trailers."""
        room = MAX_TRAILERS
        for run in runs:
            for trailers in split_by_id(run.trailers):
                block = canonical(trailers)
                if not any(key in NATIVE for key, _ in block):
                    continue
                longest = max(len(value.encode()) for _, value in trailers)
                if len(trailers) > room or longest > MAX_VALUE_BYTES:
                    self.left_out += 1
                else:
                    room -= len(trailers)
                    self.records.append((block, run.recovered))


def trailer_line(line: str) -> Trailer | None:
    match = re.fullmatch(r"([A-Za-z0-9-]+)[ \t]*:(.*)", line, re.DOTALL)
    return (match[1], match[2].strip(SPACE)) if match else None


def is_blank(line: str) -> bool:
    return not line.strip(SPACE)


def message_lines(message: str) -> list[str]:
    lines = list(takewhile(lambda line: line != SCISSORS, message.split("\n")))
    end, in_conflicts = 0, False
    for number, line in enumerate(lines, 1):
        if line == "Conflicts:":
            in_conflicts = True
        elif line and line[0] != "#" and not (in_conflicts and line[0] == "\t"):
            end, in_conflicts = number, False
    return lines[:end]


def final_block(lines: list[str]) -> Piece | None:
    """Return the final block as git reads it, if it qualifies."""
    end = max((n + 1 for n, s in enumerate(lines) if not is_blank(s) and s[0] != "#"), default=0)
    start = max((n + 1 for n in range(end) if is_blank(lines[n])), default=end)
    entries = re.split(r"\n(?![ \t\r])", "\n".join(lines[start:end]))
    trailers: list[Trailer] = []
    counted, prose, recognised = 0, 0, False
    for entry in entries:
        recognised |= entry.startswith(("Signed-off-by: ", CHERRY_PICK))
        if trailer := trailer_line(re.sub(r"\n[ \t\r]*", " ", entry)):
            trailers.append(trailer)
        if trailer or entry.startswith(CHERRY_PICK):
            counted += 1
        else:
            prose += entry.count("\n") + (not entry.startswith("#"))
    qualifies = counted and (not prose or (recognised and prose <= 3 * counted))
    return Piece(trailers, start, end, recovered=False) if qualifies else None


def exact_trailers(message: str) -> list[Trailer]:
    final = final_block(message_lines(message))
    return final.trailers if final else []


def fenced(lines: list[str]) -> Iterator[int]:
    """Yield the numbers of the lines in code fences, the markers included."""
    fence = ""
    for number, line in enumerate(lines):
        text = line.strip(SPACE)
        marker = text[:3]
        is_fence = marker in ("```", "~~~") and marker not in text.lstrip("`~")
        if fence or is_fence:
            yield number
        if is_fence and fence in ("", marker):
            fence = "" if fence else marker


def paragraphs(lines: list[str], hidden: set[int]) -> list[list[int]]:
    runs = groupby(range(len(lines)), lambda n: n in hidden or is_blank(lines[n]))
    return [list(numbers) for is_gap, numbers in runs if not is_gap]


def pieces(lines: list[str], paragraph: list[int]) -> list[Piece]:
    found: list[Piece] = []
    piece: Piece | None = None
    seen_prose = False
    for number in paragraph:
        line = lines[number]
        text, indent = line.strip(SPACE), len(line) - len(line.lstrip(" \t"))
        if line.startswith("#") or text.startswith(CHERRY_PICK):
            continue
        takes_prose = piece is not None and native(piece.trailers[-1][0]) in TAKES_PROSE
        trailer = trailer_line(text)
        if trailer and takes_prose and not (native(trailer[0]) or text[0].isupper()):
            trailer = None
        if trailer and not piece:
            piece = Piece([trailer], number, number + 1, indent, seen_prose)
            found.append(piece)
        elif trailer and piece and indent <= piece.indent:
            piece.trailers.append(trailer)
        elif piece and (indent > piece.indent or (takes_prose and text[0] not in "*-")):
            key, value = piece.trailers[-1]
            piece.trailers[-1] = key, f"{value} {text}".strip(SPACE)
            piece.wrapped |= indent <= piece.indent
        else:
            if piece:
                piece.prose_after = True
            piece, seen_prose = None, True
        if piece:
            piece.end = number + 1
    return [piece for piece in found if piece.keys]


def joins(run: Piece, piece: Piece) -> bool:
    advises = bool(piece.keys & ADVICE)
    return not (
        run.indent != piece.indent
        or run.prose_after
        or piece.prose_before
        or run.keys & piece.keys & SINGLE
        or ("Record-Id" in run.keys and run.keys & ADVICE and advises and len(piece.keys) >= 2)
        or (len(run.keys) == 1 and run.wrapped and advises and not piece.recovered)
    )


def split_by_id(trailers: list[Trailer]) -> list[list[Trailer]]:
    keys = [native(key) for key, _ in trailers]
    ids = [n for n, key in enumerate(keys) if key == "Record-Id"]
    if len({trailers[n][1] for n in ids}) < 2:
        return [trailers]
    id_first = next(filter(None, keys)) == "Record-Id"
    starts = [0]
    for n, key in enumerate(keys[: ids[-1] + 1]):
        seen = keys[starts[-1] : n]
        restarts = key in BEFORE_ID or (key in SINGLE and key in seen)
        if "Record-Id" in seen and (key == "Record-Id" or (restarts and not id_first)):
            starts.append(n)
    return [trailers[a:b] for a, b in zip(starts, [*starts[1:], None], strict=True)]


def read_message(message: str) -> Reading:
    lines = message_lines(message)
    final = final_block(lines)
    squash = next((n for n, line in enumerate(lines) if line.strip(SPACE) == SQUASH), len(lines))
    runs: list[Piece] = []
    title_end = 0
    for paragraph in paragraphs(lines, set(fenced(lines[: final.start] if final else lines))):
        title_end = title_end or paragraph[-1] + 1
        found = pieces(lines, paragraph)
        if final and final.start == paragraph[0] and final.keys:
            found = found if any(piece.wrapped for piece in found) else [final]
        for piece in found:
            quoted = piece.indent and squash > paragraph[0]
            subject, _ = trailer_line(lines[paragraph[0]].strip(SPACE)) or ("", "")
            in_title = piece.start < title_end and (bool(native(subject)) or not is_closing_advice(piece))
            doubtful = in_title or quoted or (piece.wrapped and piece.prose_before)
            if piece.recovered and doubtful and not piece.has_id:
                continue
            run = runs[-1] if runs and runs[-1].start >= title_end else None
            if run and all(map(is_blank, lines[run.end : piece.start])) and joins(run, piece):
                run.trailers += piece.trailers
                run.end, run.prose_after, run.recovered = piece.end, piece.prose_after, True
                run.holds_final_block = not piece.recovered
            else:
                runs.append(piece)
    reading = Reading()
    reading.add([run for run in runs if run.start < title_end or is_kept(run) or is_plain_advice(run, bool(final))])
    return reading


def is_kept(run: Piece) -> bool:
    return not run.recovered or run.holds_final_block or run.has_id or len(run.keys) >= 2


def is_closing_advice(piece: Piece) -> bool:
    advises = any(lower(key) in map(lower, ADVICE) for key, _ in piece.trailers)
    return advises and not piece.prose_after and not piece.wrapped


def is_plain_advice(run: Piece, has_final_block: bool) -> bool:
    advice = [(lower(key), value) for key, value in run.trailers]
    has_reason = any(key == "ruled-out" and " | " in value for key, value in advice)
    advises = any(key in ("ruled-out", "warn", "limit") for key, _ in advice)
    return not (run.prose_before or run.prose_after) and (has_reason or (advises and has_final_block))


def read_contextual(message: str) -> Iterator[Block]:
    """The `rejected(scope): ...` and `constraint(scope): ...` lines of a message's body."""
    body = re.sub(r"(?ms)^```.*?(^```|\Z)", "", message.partition("\n")[2])
    for kind, lines in re.findall(r"(?m)^(rejected|constraint)\(\S+\): (.*(?:\n[ \t]+\S.*)*)", body):
        text = " ".join(line.strip() for line in lines.split("\n"))
        if kind == "constraint":
            yield canonical([("Limit", text)])
            continue
        dash = next((dash for dash in (" \u2014 ", " \u2013 ", " -- ", " - ") if dash in text), "\n")
        alternative, _, reason = text.partition(dash)
        value = alternative.replace("|", "/") + (f" | {reason}" if reason else "")
        yield canonical([("Ruled-out", value)])


def rider(line: str) -> Trailer | None:
    key, value = trailer_line(line) or ("", "")
    return (RIDERS[lower(key)], value) if lower(key) in RIDERS else None


def read_riders(note: str) -> list[Trailer]:
    return list(filter(None, map(rider, note.split("\n"))))


def read_note(note: str) -> Reading:
    lines = note.split("\n")
    reading = Reading()
    for paragraph in paragraphs(lines, set()):
        for piece in pieces(lines, paragraph):
            amid_prose = piece.prose_before or piece.prose_after
            piece.recovered = piece.wrapped or piece.indent > 0 or amid_prose
            reading.add([piece])
    return reading
