@echo off
rem Double-click this file on Windows to open the page.
setlocal
pushd "%~dp0"
if not exist run.py goto explain

rem Each is tried, as it may be an old Python, or only a shortcut to the Microsoft Store.
set check="import sys; sys.exit(sys.version_info < (3, 11))"
set python=py
call %python% -c %check% >nul 2>&1
if not errorlevel 1 goto found
set python=python
call %python% -c %check% >nul 2>&1
if errorlevel 1 goto explain

:found
call %python% run.py web %*
if not errorlevel 1 exit /b 0
pause
exit /b 1

rem The Chinese comes last, so that cmd never reads it in another code page than UTF-8.
:explain
chcp 65001 >nul
if exist run.py echo 需要 Python 3.11 或更新的版本。请从下面的网址下载安装，再双击这个文件。 
if exist run.py echo Python 3.11 or later is needed. Install it from this address, then double-click this file again.
if exist run.py echo https://www.python.org/downloads/
if not exist run.py echo 请先把整个 ZIP 解压，再双击解压出来的这个文件。 
if not exist run.py echo Extract the whole ZIP first, then double-click this file in the extracted folder.
pause
exit /b 1
