@echo off
rem Runs mrlab from this checkout, and sets up what it needs on first use.
setlocal
set "MRLAB_BATCH_FILE=%~f0"
set "MRLAB_RUN=%~dp0"

call "%%MRLAB_RUN%%lib\environment.cmd" .venv || exit /b 1
"%MRLAB_RUN%..\.venv\Scripts\mrlab.exe" %*
exit /b %ERRORLEVEL%
