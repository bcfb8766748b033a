# The image in which `mrlab grade` runs submissions. image.py makes the context. No step here may need BuildKit.
ARG LAB_IMAGE=mrlab-hadoop:2.10.2
FROM ${LAB_IMAGE}
ARG PIP_MIRROR
WORKDIR /opt/mrlab
# The server's libraries lie beside it, so tasks find only what they would in the lab, and the assignment's packages.
COPY libraries.txt ./
RUN pip install --no-cache-dir ${PIP_MIRROR:+--index-url "$PIP_MIRROR"} --target . --requirement libraries.txt
COPY packages.txt ./
RUN [ ! -s packages.txt ] || pip install --no-cache-dir ${PIP_MIRROR:+--index-url "$PIP_MIRROR"} --requirement packages.txt
COPY mrlab/ mrlab/
# The container's files are read-only, so each one would otherwise compile mrlab again.
RUN python3 -m compileall -q mrlab
LABEL mrlab.sandbox=image
USER nobody
CMD ["python3", "-Es", "-m", "mrlab.course.sandbox.server"]
