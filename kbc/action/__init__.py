"""The GitHub Action of action.yml. It is the one part of kbc that talks to GitHub."""
