#!/bin/sh
export VIA=marking
exec /bin/sh "$@"
