"""The user's own pages under the guard: what each edit did to them, and putting it right when asked."""
