#!/bin/sh
# Prints a C file that defines the embedded_file table NAME with every file under FOLDER.
# Usage: embed.sh NAME FOLDER
set -eu
name=$1
folder=$2
files=$(cd "$folder" && find . -type f ! -name '.*' | sed 's|^\./||' | LC_ALL=C sort)

echo '#include "base/embedded.h"'
index=0
for file in $files; do
    symbol=${name}_$index
    printf '__asm__(".pushsection .rodata\\n.balign 16\\n%s: .incbin \\"%s\\"\\n.popsection");\n' \
        "$symbol" "$folder/$file"
    echo "extern const unsigned char ${symbol}[] __attribute__((visibility(\"hidden\")));"
    index=$((index + 1))
done

echo "const embedded_file ${name}[] = {"
index=0
for file in $files; do
    echo "    {\"$file\", ${name}_$index, $(wc -c <"$folder/$file")},"
    index=$((index + 1))
done
echo '    {0, 0, 0}};'
