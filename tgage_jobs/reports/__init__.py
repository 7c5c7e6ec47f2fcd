"""Pages and exports. They read only the views in `tgage`, so a reader gets just their own."""
