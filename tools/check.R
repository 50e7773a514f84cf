# Fails if the log of R CMD check has a finding that a change to the package could mend.
details <- tools::check_packages_in_dir_details(logs = commandArgs(trailingOnly = TRUE))
is_clean <- details$Status %in% c("OK", "INFO", "Note_to_CRAN_maintainers")
# The library holds a loop for each kernel, element type and set of vector instructions.
is_size <- details$Status == "NOTE" & details$Check == "installed package size"
findings <- details[!is_clean & !is_size, ]
if (nrow(findings) > 0) print(findings)
quit(status = nrow(findings) > 0)
