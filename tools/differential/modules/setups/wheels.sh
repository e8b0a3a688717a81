# Two versions of a toy wheel in /srv/wheels, as pip's only source.

need python3-pip virtualenv
[ -d /srv/wheels ] || for version in 1.0 2.0; do (
  mkdir -p /srv/wheels/toy-$version.dist-info && cd /srv/wheels
  printf 'Metadata-Version: 2.1\nName: toy\nVersion: %s\n' $version >toy-$version.dist-info/METADATA
  printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n' >toy-$version.dist-info/WHEEL
  touch toy-$version.dist-info/RECORD
  python3 -m zipfile -c toy-$version-py3-none-any.whl toy-$version.dist-info
) done
echo toy==1.0 >/srv/wheels/requirements.txt
blank /usr/local/lib/python3.11/dist-packages
export PIP_NO_INDEX=1 PIP_FIND_LINKS=/srv/wheels PIP_DISABLE_PIP_VERSION_CHECK=1
