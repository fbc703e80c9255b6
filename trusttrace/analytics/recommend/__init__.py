"""The numbers behind recommending workers to a requester (CrowdRec)."""
