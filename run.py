"""Start the assistant, or its tests with `python run.py test`. Sets up .venv first when needed.

Only the standard library is used, and only syntax that an old Python can read far enough to be told so.
"""

try:
    import errno
    import os
    import signal
    import subprocess
    import sys
    import time
    from pathlib import Path
    from typing import BinaryIO
except KeyboardInterrupt:
    raise SystemExit(1) from None

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
REQUIREMENTS = ROOT / "requirements.txt"
FOR_TESTS = ["hypothesis>=6.100", "pytest-xdist>=3.6"]
# Lists the installed requirements, or holds UNFINISHED while pip is at work.
STAMP = VENV / "blog-topics.stamp"
UNFINISHED = "unfinished"
OLDEST_PYTHON = (3, 11)


def tell(chinese: str, english: str) -> None:
    print(chinese, english, sep="\n", file=sys.stderr, flush=True)


def succeeds(*command: object, quietly: bool = False) -> bool:
    # Standard input and output belong to the program: menu answers may be piped in, and JSON out.
    output = subprocess.DEVNULL if quietly else sys.stderr
    words = [str(word) for word in command]
    return subprocess.call(words, stdin=subprocess.DEVNULL, stdout=output, stderr=output) == 0


def installed() -> "list[str]":
    is_set_up = PYTHON.exists() and STAMP.exists()
    return STAMP.read_text(encoding="utf-8", errors="replace").splitlines() if is_set_up else []


def try_to_lock(file: BinaryIO) -> bool:
    """False while another start holds the lock. The system frees it however that one ends."""
    try:
        if sys.platform == "win32":
            import msvcrt

            file.seek(2**30)  # far past the end, as nobody can read a locked byte
            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        # Some network drives have no locks. Wine gives no reason for a lock that is held.
        return error.errno not in (errno.EAGAIN, errno.EACCES, 0)
    return True


def set_up(for_tests: bool = False) -> bool:
    extras = FOR_TESTS if for_tests else []
    wanted = REQUIREMENTS.read_text(encoding="utf-8-sig").splitlines() + extras
    if set(wanted) <= set(installed()):
        return True
    with REQUIREMENTS.open("rb") as lock:
        if not try_to_lock(lock):
            tell("另一个窗口正在安装，等它装完……", "Another window is installing. Waiting for it...")
            while not try_to_lock(lock):
                time.sleep(0.2)
        return set(wanted) <= set(installed()) or install(wanted, extras)


def install(wanted: "list[str]", extras: "list[str]") -> bool:
    tell(
        "正在安装依赖，只需一次，可能要几分钟……",
        "Installing what the program needs. This happens once, and may take a few minutes...",
    )
    pip = [PYTHON, "-m", "pip"]
    # An interrupted pip can leave half a package that it later takes for a whole one.
    is_usable = PYTHON.exists() and installed() != [UNFINISHED] and succeeds(*pip, "--version", quietly=True)
    if not (is_usable or succeeds(sys.executable, "-m", "venv", "--clear", VENV)):
        tell(
            "无法创建 .venv。请确认这个文件夹可以写入；Debian/Ubuntu 需要先安装 python3-venv。",
            "Could not create .venv. Check that this folder is writable; Debian/Ubuntu need python3-venv.",
        )
        return False

    STAMP.write_text(UNFINISHED, encoding="utf-8")
    # An older release with a wheel is better than a newer one that needs a compiler.
    options = ["--quiet", "--disable-pip-version-check", "--prefer-binary"]
    if succeeds(*pip, "install", *options, "-r", REQUIREMENTS, *extras):
        STAMP.write_text("\n".join(wanted), encoding="utf-8")
        return True
    STAMP.unlink()  # pip stopped by itself, so .venv and any extras in it can stay
    mirror = ("py" if os.name == "nt" else "python3") + " -m pip config set global.index-url"
    tell(
        f"安装失败，原因见上文。请检查网络后重试；下载不了可以换国内的 PyPI 镜像：{mirror} 镜像地址",
        f"The install failed, as pip says above. Check the network and retry, or use a mirror: {mirror} URL",
    )
    return False


def hand_over(arguments: "list[str]") -> int:
    if arguments[:1] == ["test"]:
        os.chdir(ROOT)
        # xdist tells its workers this folder's name in UTF-8, and a Chinese Windows would read that as GBK.
        os.environ["PYTHONIOENCODING"] = "utf-8"
        command = [str(PYTHON), "-m", "pytest", "--numprocesses=auto", "--maxprocesses=4", *arguments[1:]]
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
        return hand_over(sys.argv[1:]) if set_up(for_tests=sys.argv[1:2] == ["test"]) else 1
    except KeyboardInterrupt:
        tell("已中断，重新运行即可。", "Interrupted. Just run this again.")
    except OSError as error:
        tell(
            f"无法启动（{error}）。请删除 .venv 文件夹后重试。",
            f"Could not start ({error}). Delete the .venv folder and try again.",
        )
    return 1


if __name__ == "__main__":
    sys.exit(main())
