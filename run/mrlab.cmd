@echo off
rem Runs mrlab from this checkout, and sets up what it needs on first use.
setlocal
set MRLAB_COMMAND=%0
set "MRLAB_ROOT=%~dp0.."

for %%P in (py python python3) do (
    %%P -I -c "import sys, ensurepip; sys.exit(sys.version_info < (3, 11))" <nul >nul 2>&1 && (
        set "MRLAB_PYTHON=%%P"
        goto found
    )
)
>&2 echo mrlab: found no Python 3.11 or newer.
>&2 echo Install it from https://www.python.org/downloads/ or use run/mrlab in Git Bash, which needs only Docker.
exit /b 1

:found
%MRLAB_PYTHON% -I "%MRLAB_ROOT%\run\lib\install.py" "%MRLAB_ROOT%\.venv" <nul || exit /b 1
"%MRLAB_ROOT%\.venv\Scripts\mrlab.exe" %*
exit /b %ERRORLEVEL%
