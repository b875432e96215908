"""From a data file, as people save it, to the checked and coded rows that learners take."""
