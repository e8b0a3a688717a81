#!/bin/sh
echo "via $VIA"
