"""The tracks of a Matroska or MP4 file, from as few of its bytes as will do."""
