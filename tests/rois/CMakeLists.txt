ringscope_test(rois_tests PkgConfig::LibZip)
