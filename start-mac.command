#!/bin/sh
# Double-click this file on macOS to open the page.
cd "${0%/*}" || exit

fail() {
  echo "按回车键结束。Press Enter to close."
  read -r _
  exit "$1"
}

for name in python3 python3.15 python3.14 python3.13 python3.12 python3.11; do
  python=$(command -v "$name") || continue
  # Apple's own is too old, and running it offers to install the developer tools.
  [ "$python" != /usr/bin/python3 ] || continue
  if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
    "$python" run.py web "$@" || fail $?
    exit
  fi
done

echo "需要 Python 3.11 或更新的版本。请从下面的网址下载安装，再双击这个文件。"
echo "Python 3.11 or later is needed. Install it from this address, then double-click this file again."
echo "https://www.python.org/downloads/"
fail 1
