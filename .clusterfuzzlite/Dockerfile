FROM gcr.io/oss-fuzz-base/base-builder-rust
# The image's own nightly can be older than our Rust. The sanitizers need nightly flags, which
# RUSTC_BOOTSTRAP allows.
ENV RUSTUP_TOOLCHAIN=1.95 RUSTC_BOOTSTRAP=1
RUN rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component rust-src
COPY . $SRC/plan-conformance
COPY .clusterfuzzlite/build.sh $SRC/
WORKDIR $SRC/plan-conformance
