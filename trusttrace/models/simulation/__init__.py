"""Made-up marketplaces, and rings to plant in any network."""
