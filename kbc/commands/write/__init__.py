"""Writing on a subject: a brief to take away, or a page that the wiki keeps."""
