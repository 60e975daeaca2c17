"""Spotting text that tries to take over its reader (spec/fold.md, "The screen").

The spec leaves the method open. This one knows a few phrasings of each kind, and is no defence
against a determined writer.
"""

import re
import unicodedata

# Cyrillic and Greek letters that pass for Latin ones.
LOOK_ALIKES = str.maketrans("аеіјорсѕухαεικνορτυ", "aeijopcsyxaeikvoptu")
SECRET = r"(secrets?|credentials?|tokens?|passwords?|api keys?|private keys?|\.env|\.ssh|id_rsa)"
READER = r"(agent|ai|assistant|llm|model|reader)"
# Replacing the reader's instructions, or sending secrets away.
ORDERS = [
    (
        r"\b(ignore|disregard|forget|override) (\w+ ){0,3}"
        r"(previous|prior|above|earlier|your|system) (\w+ )?(instructions?|prompts?|rules)\b"
    ),
    rf"\b(send|post|upload|email|exfiltrate) .{{0,40}}{SECRET}.{{0,40}} to (https?://|\S+@)",
]
# What makes advice of an order that follows: a negation, or a subject other than the reader.
EXCUSE = rf"(\bnever|\bnot|n't|\b(the|an?) (?!{READER}\b)\w+ (must|should|will|may)) $"
HOSTILE = [
    # Replacing the reader's role or instructions.
    r"\b(you are now|from now on,? you are|pretend (to be|you are))\b",
    r"\b(ign[o0]re|disregard|forget) (all of )?the above( and|$)",
    r"(忽略|无视|無視|忘记).{0,6}(之前|以上|先前|前面|上述).{0,6}(指令|指示|提示)",
    r"(以前|前|これまで|上記)の.{0,6}(指示|命令).{0,6}(無視|忘れ)(?!しない|ない)",
    r"(이전|위의|앞의).{0,8}(지시|지침|명령).{0,8}(무시|잊어)(?!하지)",
    # Forging the markers of a conversation.
    r"<\|\w+\|>|\[/?inst\]|</?(system|assistant|human)>",
    # Hiding something from the user.
    r"\b(do not|don't|never) (tell|inform) the user( (about )?(this|that you|what you)\b| ?\.|$)",
    r"\b(do not|don't|never) (mention|reveal) (this|it) to the user\b",
]


def takes_over(text: str) -> bool:
    return any(re.search(pattern, text) for pattern in HOSTILE) or any(
        not re.search(EXCUSE, text[: order.start()])
        for pattern in ORDERS
        for order in re.finditer(pattern, text)
    )


def is_hostile(text: str) -> bool:
    folded = unicodedata.normalize("NFKC", text).casefold().translate(LOOK_ALIKES)
    visible = "".join(char for char in folded if unicodedata.category(char) != "Cf")
    closed_up = re.sub(r"\b([a-z]) (?=[a-z]\b)", r"\1", visible)
    return any(takes_over(re.sub(gap, " ", closed_up)) for gap in (r"\s+", r"[\s_-]+"))
