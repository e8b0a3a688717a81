#!/bin/sh
echo s $1
