# An image for Tango: a recent system, with the autodriver and the users of the stock image.
ARG TANGO_IMAGE=autograding_image
ARG BASE_IMAGE=debian:bookworm-slim

FROM ${TANGO_IMAGE} AS tango

FROM ${BASE_IMAGE}
COPY setup.sh /tmp/
RUN bash /tmp/setup.sh && apt-get install --yes --no-install-recommends make procps
COPY --from=tango /usr/bin/autodriver /usr/bin/
WORKDIR /home
RUN chmod +s /usr/bin/autodriver \
    && useradd autolab && useradd autograde \
    && install --directory --owner=autolab --group=autolab autolab output \
    && install --directory --owner=autograde --group=autograde autograde
