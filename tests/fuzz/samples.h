#pragma once

// Sound inputs for each reader, from which the others are mutated.

#include <string>
#include <vector>

namespace vernier::fuzz {

inline constexpr const char* conversation_with_tools = R"({"messages": [
    {"role": "system", "content": "Be brief."}, {"role": "user", "content": "Wie spät ist es?"},
    {"role": "assistant", "content": "", "tool_calls": [{"function": {"name": "now", "arguments": {"zone": 1.5}}}]},
    {"role": "tool", "content": "12:00"}, {"role": "assistant", "content": "<think>So.</think> Mittag."}],
    "tools": [{"type": "function", "function": {"name": "now", "description": "The time", "parameters": {}}}]})";

namespace samples {

std::vector<std::string> safetensors();
std::vector<std::string> gguf_files();
std::vector<std::string> arrays();
std::vector<std::string> configs();
std::vector<std::string> tokenizers();
std::vector<std::string> templates();
std::vector<std::string> data_files();
std::vector<std::string> workbooks();
std::vector<std::string> yaml_files();
std::vector<std::string> policies();
std::vector<std::string> checkpoints();
std::vector<std::string> runs();
std::vector<std::string> calibrations();
std::vector<std::string> tunings();
std::vector<std::string> devices();
std::vector<std::string> graphs();

} // namespace samples
} // namespace vernier::fuzz
