"""The keyboard and the clipboard. Their libraries load when needed, so that the menu opens fast."""

import os
import time
from contextlib import suppress

_FASTER_THAN_FINGERS = 0.2  # seconds between two line breaks


def read_answer(question: str, *, hidden: bool, expects_paste: bool) -> str:
    """A paste of many lines is one answer."""
    from prompt_toolkit import PromptSession
    from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
    from prompt_toolkit.output import create_output

    keys, last_break = KeyBindings(), 0.0

    @keys.add("enter")
    def break_or_submit(event: KeyPressEvent) -> None:
        """Most terminals mark a paste as one. On the others, its line breaks come in a rush of keys."""
        nonlocal last_break
        if event.key_processor.input_queue or time.monotonic() - last_break < _FASTER_THAN_FINGERS:
            event.current_buffer.insert_text("\n")
            last_break = time.monotonic()
        else:
            event.app.erase_when_done = "\n" in event.current_buffer.text  # or an article fills the screen
            event.current_buffer.validate_and_handle()

    @keys.add("c-j")
    def line_feed(event: KeyPressEvent) -> None:
        if [press.key for press in event.previous_key_sequence] == ["c-m"]:
            return  # the second half of a pasted CRLF
        if expects_paste:
            break_or_submit(event)
        else:  # an Enter that was pressed before the question showed arrives as this key
            event.current_buffer.validate_and_handle()

    @keys.add("tab")
    def tab(event: KeyPressEvent) -> None:
        """It parts the cells of a pasted table."""
        event.current_buffer.insert_text("\t")

    @keys.add("c-v")
    def insert_clipboard(event: KeyPressEvent) -> None:
        """A Windows console may hand over Ctrl+V in place of pasting."""
        event.current_buffer.insert_text(paste().replace("\r\n", "\n"))

    os.environ["PROMPT_TOOLKIT_NO_CPR"] = "1"  # or it asks where the cursor is, and waits to be told
    output = create_output(always_prefer_tty=True)
    return PromptSession[str](question, is_password=hidden, key_bindings=keys, output=output).prompt()


def copy(text: str) -> bool:
    """False where there is no clipboard, as over SSH and on many Linux desktops."""
    import pyperclip

    with suppress(Exception):  # under WSL, pyperclip raises no narrower class
        pyperclip.copy(text)
        return paste().split() == text.split()  # a helper program may fail without a word
    return False


def paste() -> str:
    import pyperclip

    with suppress(Exception):
        return str(pyperclip.paste())
    return ""
