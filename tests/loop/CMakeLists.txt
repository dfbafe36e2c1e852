ringscope_test(loop_tests)
target_sources(loop_tests PRIVATE ../engine/fakes.cpp ../engine/stream_fixture.cpp)
