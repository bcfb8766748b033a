@echo off
rem Runs the tests in an environment of their own. The arguments go to pytest.
setlocal
set "MRLAB_RUN=%~dp0"

call "%%MRLAB_RUN%%lib\environment.cmd" .venv-test dev || exit /b 1
cd /d "%MRLAB_RUN%.."
set "PATH=%CD%\.venv-test\Scripts;%PATH%"
.venv-test\Scripts\python.exe -P -m pytest %*
exit /b %ERRORLEVEL%
