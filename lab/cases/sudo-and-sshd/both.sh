#!/bin/sh
echo first >&2
sudo id -un
