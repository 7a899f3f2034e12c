"""Many submissions: from an LMS's download to marks, reports and its gradebook."""
