"""What bagging does to regression trees."""
