#!/usr/bin/env bash
# Puts each target in $OUT with its dictionary and its corpus, as ClusterFuzzLite expects.
set -euo pipefail

cargo fuzz build --release --debug-assertions
for target in $(cargo fuzz list); do
    cp "fuzz/target/$(rustc --print host-tuple)/release/$target" "$OUT/"
    zip --quiet --junk-paths "$OUT/${target}_seed_corpus.zip" "fuzz/corpus/$target"/*
    if [ -f "fuzz/dictionaries/$target.dict" ]; then cp "fuzz/dictionaries/$target.dict" "$OUT/"; fi
done
