#!/bin/sh
echo "$1" >>/srv/noted
