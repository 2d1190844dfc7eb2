"""Recognise keys and passwords, so that none reaches a screen, a prompt, memory or an output."""

import re
from typing import Any

MASK = "***"
# Local servers take any key, so people give them ordinary words, which must stay readable.
_SHORTEST_KEY = 8
_PLACEHOLDERS = ("lm-studio", "lmstudio", "llama.cpp", "not-needed", "anything", "placeholder")

# No repeat gives back what it took (`+` after it), so the time is linear in the text.
_KEY = re.compile(
    r"""(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))(?:   # in JSON, a line starts after the letter n
        (?:sk-|gh[pousr]_|github_pat_|hf_|gsk_|xox[abp]-|[sr]k_(?:live|test)_|Bearer\ (?!eyJ))
            (?P<tail>[\w-]{16,}+)              # titles and file names begin like this too
      | AKIA[0-9A-Z]{16} | AIza[\w-]{30,}+
      | [0-9a-f]{32}\.[A-Za-z0-9]{16}          # GLM
      | (?<![_-])eyJ[\w-]{10,}+\.[\w-]{10,}+\.[\w-]++   # a JSON web token
      | -----BEGIN\ [A-Z ]{0,20}PRIVATE\ KEY-----       # with its body, as the header alone hides nothing
            (?:(?:\s|\\[nr]){1,80}+[\w-]{1,20}:\ [\w,-]{1,80}){0,2}
            (?:(?:\s|\\[nr]){0,80}+[A-Za-z0-9+/=]{40,}+)++
            (?:(?:\s|\\[nr]|[A-Za-z0-9+/=]){0,200}+-----END\ [A-Z ]{0,20}PRIVATE\ KEY-----)?
    )""",
    re.VERBOSE | re.ASCII,
)
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")

_PASSWORD = r"密码|密碼|口令|验证码|(?<![a-z0-9])(?:pass(?:word|wd|phrase|code)|pwd)"
_TOKEN = r"密钥|密鑰|秘钥|令牌|(?<![a-z])(?:secret|token|(?:api|access|secret|my|我的)[ _-]?key)"
_IS = r"""["']?\s{0,3}(?:就?是|[改设]?[为為成]|is\b|[=＝:：])[\s:："'“「]{0,5}"""
# These three are compiled when first used, as that is slow enough to hold up the menu.
_SECRET_NAME = rf"(?i)(?:{_PASSWORD}|{_TOKEN}|(?<![a-z])key)s?$"
_STATED_PASSWORD = rf"""(?ix)((?:{_PASSWORD})
    (?![:：]\ ?(?-i:\d[A-Z][a-z]+|[A-Z][A-Za-z]+\d)\ \w)   # not the title "Password: Argon2 or bcrypt"
    (?:{_IS}|(?![a-z_-])[ "'“「]{{0,3}}(?=[!-~]{{6}})))    # with no "is" or colon, only a long value
    (?=[!\#-~]{{0,100}}?(?:[0-9@\#$%^&_+=~]|[!*?][a-z]))    # with a digit or a symbol, so no plain word
    [!\#-~]{{3,500}}(?<![,.;')])"""
_STATED_TOKEN = rf"""(?aix)((?:{_TOKEN})(?:{_IS}|(?![a-z])[\s"'“「]{{0,3}}))
    (?=[\w-]{{0,99}}[a-z])(?=(?:[a-z_-]{{0,99}}+\d){{3}})   # not "token: OAuth2" or "max token 128000"
    [\w-]{{8,}}"""
_IN_ADDRESS = re.compile(r"(://[^/\s:@]{1,100}:)[^/\s@]+(?=@)")

_keys_in_use: set[str] = set()


def protect(key: str) -> None:
    """Mask this exact key from now on, whatever its shape."""
    if len(key) >= _SHORTEST_KEY and key.lower() not in _PLACEHOLDERS:
        _keys_in_use.add(key)


def mask_keys(text: str) -> str:
    """Hide what is unmistakably a key. Safe on titles and prose, which may well be about keys."""
    for key in sorted(_keys_in_use, key=len, reverse=True):
        text = text.replace(key, MASK)
    return _KEY.sub(lambda found: found[0] if found["tail"] and not _is_random(found["tail"]) else MASK, text)


def masked(value: Any) -> Any:
    """A copy of a JSON-like value, with the keys in all its strings hidden."""
    if isinstance(value, str):
        return mask_keys(value)
    if isinstance(value, dict):
        return {masked(name): masked(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [masked(item) for item in value]
    return value


def mask_secrets(text: str) -> str:
    """Hide keys, and also what the text itself gives away as a password or a token."""
    text = mask_keys(text)
    for pattern in (_IN_ADDRESS, _STATED_TOKEN, _STATED_PASSWORD):
        text = re.sub(pattern, rf"\1{MASK}", text)
    return text


def holds_secret(text: str) -> bool:
    return mask_secrets(text) != text


def names_secret(name: str) -> bool:
    return re.search(_SECRET_NAME, name) is not None


def _is_random(text: str) -> bool:
    """Whether it has a stretch that no one would write as words and numbers, like `hynix2024`."""
    return bool(_UUID.search(text)) or any(
        len(run) >= 26
        or len(re.findall(r"\d", run)) > 8
        or len(re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", run)) >= 8
        for run in re.findall(r"[A-Za-z0-9]{16,}", text)
    )
