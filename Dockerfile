# ranksim with its compilers, for a machine that is not Linux. See docs/install.md.
FROM debian:12-slim
COPY . /src
RUN cd /src && ./scripts/demo && cmake --install build --prefix /usr/local && cd / && rm -rf /src
RUN apt-get install -qq -y --no-install-recommends gfortran gdb less nano bash-completion && apt-get clean
RUN useradd --create-home --shell /bin/bash student
USER student
WORKDIR /home/student
CMD ["bash"]
