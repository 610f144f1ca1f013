#!/bin/sh
# A C++ compiler whose programs abort at their first undefined behaviour, and say where it is.
exec "$SANITISED_CXX" -fsanitize=undefined -fno-sanitize-recover=all -fsanitize-minimal-runtime "$@"
