ARG BASE_IMAGE=debian:bookworm-slim

FROM ${BASE_IMAGE} AS dependencies

# 0 leaves Octave out, and with it the marking of .m files.
ARG WITH_OCTAVE=1
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        python3-venv $([ "$WITH_OCTAVE" = 0 ] || echo octave) \
    && rm -rf /var/lib/apt/lists/*

ENV PATH=/opt/grader/bin:$PATH LANG=C.UTF-8 PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1

# Installing the project with no source in it keeps this layer cached when the source changes.
# Setuptools goes because its hook slows every start of Python.
WORKDIR /src
COPY pyproject.toml constraints.txt ./
RUN python3 -m venv /opt/grader \
    && mkdir grader reference stubs data && touch README.md \
    && pip install --constraint constraints.txt '.[dask]' \
    && pip uninstall --yes grader setuptools

# What a course's own assignments import, separated by spaces: "polars xgboost".
# `grader export` reads the variable, so that a platform's bundle installs them too.
# EXTRA_INDEX is a second index for them, such as the one with PyTorch's CPU builds.
ARG EXTRA_PACKAGES=
ARG EXTRA_INDEX=
ENV GRADER_EXTRA_PACKAGES=$EXTRA_PACKAGES
RUN [ -z "$EXTRA_PACKAGES" ] || pip install --constraint constraints.txt \
    ${EXTRA_INDEX:+--extra-index-url "$EXTRA_INDEX"} $EXTRA_PACKAGES


# A stage of its own, so that the image holds no second copy of the solutions.
FROM dependencies AS package
RUN pip install --constraint constraints.txt hatchling
COPY . .
RUN pip install --no-deps --no-build-isolation --no-warn-script-location --prefix /package .


FROM dependencies
COPY --from=package /package /opt/grader
ENV GRADER_IN_DOCKER=1
# Leaves scratch space under --read-only.
VOLUME /tmp
WORKDIR /work
ENTRYPOINT ["grader"]
CMD ["--help"]
