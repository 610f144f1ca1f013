#!/bin/sh
# MSBuild takes the compiler as one program, without arguments of its own.
exec "$DOTNET_HOST_PATH" "${0%/*}/Kiln.Weaver.dll" "$@"
