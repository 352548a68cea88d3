"""Reports as documents: laid out once, then shown as a page, a PDF or a workbook."""
