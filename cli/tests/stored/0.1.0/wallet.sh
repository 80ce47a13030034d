#!/bin/sh
# An adapter for a wallet that accepts every plan.
read -r _
echo '{"id":1,"protocol":1,"name":"accepts-all","version":"1","profiles":["plan"]}'
id=1
while read -r _; do
    id=$((id + 1))
    echo "{\"id\":$id,\"outcome\":\"accepted\"}"
done
