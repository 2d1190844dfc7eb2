"""Start the assistant, or its tests with `python run.py test`. Sets up .venv first when needed.

Only the standard library is used, and only syntax that an old Python can read far enough to be told so.
"""

import os
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
REQUIREMENTS = ROOT / "requirements.txt"
# Holds a copy of the installed requirements, or UNFINISHED while pip is at work.
STAMP = VENV / "blog-topics.stamp"
UNFINISHED = "unfinished"
OLDEST_PYTHON = (3, 11)


def tell(chinese: str, english: str) -> None:
    print(chinese, english, sep="\n", file=sys.stderr, flush=True)


def succeeds(*command: object, quietly: bool = False) -> bool:
    # Standard input and output belong to the program: menu answers may be piped in, and JSON out.
    output = subprocess.DEVNULL if quietly else sys.stderr
    words = [str(word) for word in command]
    try:
        return subprocess.call(words, stdin=subprocess.DEVNULL, stdout=output, stderr=output) == 0
    except OSError:
        return False


def set_up() -> bool:
    wanted = REQUIREMENTS.read_text(encoding="utf-8")
    installed = STAMP.read_text(encoding="utf-8") if STAMP.exists() else ""
    if installed == wanted and PYTHON.exists():
        return True

    tell("正在安装依赖，只需一次，请稍候……", "Installing what the program needs. This happens once...")
    # An interrupted pip can leave half a package that it later takes for a whole one.
    usable = installed != UNFINISHED and succeeds(PYTHON, "-m", "pip", "--version", quietly=True)
    if not usable and not succeeds(sys.executable, "-m", "venv", "--clear", VENV):
        tell(
            "无法创建 .venv。请确认这个文件夹可以写入；Debian/Ubuntu 需要先安装 python3-venv。",
            "Could not create .venv. Check that this folder is writable; Debian/Ubuntu need python3-venv.",
        )
        return False

    STAMP.write_text(UNFINISHED, encoding="utf-8")
    if not succeeds(PYTHON, "-m", "pip", "install", "-q", "--disable-pip-version-check", "-r", REQUIREMENTS):
        tell(
            "安装失败。请检查网络后重新运行；下载太慢可以用 PIP_INDEX_URL 指定镜像。",
            "The install failed. Check the network and run this again; PIP_INDEX_URL selects a mirror.",
        )
        return False
    STAMP.write_text(wanted, encoding="utf-8")
    return True


def hand_over(arguments: "list[str]") -> int:
    if arguments[:1] == ["test"]:
        os.chdir(ROOT)
        command = [str(PYTHON), "-m", "pytest", *arguments[1:]]
    else:
        command = [str(PYTHON), str(ROOT / "src" / "main.py"), *arguments]
    if os.name != "nt":
        os.execv(command[0], command)
    # Windows has no exec. Ctrl+C reaches both processes there, and only the child should act on it.
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call(command)


def main() -> int:
    if sys.version_info < OLDEST_PYTHON:
        tell("需要 Python 3.11 或更新的版本，请先升级。", "Python 3.11 or later is needed. Please upgrade.")
        return 1
    try:
        return hand_over(sys.argv[1:]) if set_up() else 1
    except KeyboardInterrupt:
        tell("安装已中断，重新运行即可。", "The install was interrupted. Just run this again.")
    except OSError as error:
        tell(
            f"无法启动（{error}）。请删除 .venv 文件夹后重试。",
            f"Could not start ({error}). Delete the .venv folder and try again.",
        )
    return 1


if __name__ == "__main__":
    sys.exit(main())
