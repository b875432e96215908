"""One loop over splits and fitted members, which feeds collectors."""
