# A Subversion repository in /srv/svn, with two folders and three revisions.

need subversion
export SVN_I_LOVE_CORRUPTED_WORKING_COPIES_SO_DISABLE_SLEEP_FOR_TIMESTAMPS=yes
if [ ! -d /srv/svn ]; then
  svnadmin create /srv/svn
  for path in trunk/one trunk/two branch/one; do
    echo $path >../file
    svn import -m add ../file file:///srv/svn/$path
  done
fi
