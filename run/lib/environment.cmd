@echo off
rem environment.cmd FOLDER [EXTRAS]: sets up that Python environment in the checkout, unless it is current.
setlocal
set "MRLAB_LIB=%~dp0"

rem Without `call`, a Python that is a batch file would never return here. `call` expands each %% once more.
for %%P in (py python python3) do (
    call %%P -I "%%MRLAB_LIB%%suitable.py" <nul >nul 2>&1 && (
        set "MRLAB_PYTHON=%%P"
        goto found
    )
)
>&2 echo mrlab: found no 64-bit Python 3.11 or newer.
>&2 echo Install it from https://www.python.org/downloads/ or use run/mrlab in Git Bash, which needs only Docker.
exit /b 1

:found
call %MRLAB_PYTHON% -I "%%MRLAB_LIB%%install.py" "%%MRLAB_LIB%%..\..\%1" %2 <nul
exit /b %ERRORLEVEL%
