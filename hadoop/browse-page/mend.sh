#!/bin/bash
# mend.sh EXPLORER_JS: corrects the script of HDFS's Browse page in place. It fits Hadoop 2 and Hadoop 3.
set -euo pipefail
script=$1

# replace REGEX TEXT. The build stops if a Hadoop release no longer has the line.
replace() {
  grep -qE "$1" "$script" || { echo "$script has no line that matches $1" >&2 && exit 1; }
  sed -i -E "s@$1@$2@" "$script"
}

# Each dialog adds a handler for its file to the same buttons, so a click also acted on every earlier file.
replace "(\\$\\('#delete-button'\\))\\.click\\(" "\\1.off('click').click("
replace 'menus\.change\(function' "menus.off('change').change(function"
# Hadoop 3 has this correction already.
sed -i -E "s@('#file-info-preview-(head|tail)'\))\.click\(@\1.off('click').click(@" "$script"

# The folder was written to the address unescaped, and read from it escaped.
replace 'dir = (decodeURIComponent\()?window\.location\.hash\.slice\(1\)\)?;' 'dir = folderInAddress();'
replace 'window\.location\.hash = dir;' 'window.location.hash = encode_path(dir);'

# An error message can quote a file's name, which must not be read as HTML.
replace "(\\$\\('#alert-panel-body'\\))\\.html\\(msg\\)" '\1.text(withoutParagraphTags(msg))'

printf '%s\n' "$(cat "$(dirname "$0")/additions.js" "$script")" >"$script"
