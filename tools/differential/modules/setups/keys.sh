# apt's and rpm's keyrings, empty. /srv is served, and its pks/lookup makes it a key server.

need gnupg dirmngr rpm
echo '%_dbpath /var/lib/rpm' >~/.rpmmacros # Debian puts it in the home
mkdir -p /srv/pks
serve_srv
blank /etc/apt/trusted.gpg.d /etc/apt/keyrings /var/lib/rpm
