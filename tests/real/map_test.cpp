#include "real/tiny_fixture.h"

#include "base/json.h"

#include <nlohmann/json.hpp>

#include <set>

namespace neartie::test {
namespace {

using testing::Contains;

class RealMap : public TinyLlama {
protected:
    Json mapOf(const Arm& arm, int status) const {
        std::vector<std::string> command{programFolder() / "neartie", "map", "--json", "--"};
        for (const auto& [name, value] : arm.env)
            command.push_back(std::string(name).append("=").append(value));
        command.insert(command.end(), arm.command.begin(), arm.command.end());
        const Program::Result result = Program(folder.path(), command).wait();
        EXPECT_EQ(result.status, status) << result.err;
        const Json json = parseJson(result.out);
        EXPECT_EQ(json.at("map").at("whole"), true) << json.at("map");
        return json;
    }

    static std::set<std::pair<std::string, int>> boundariesIn(const Json& json) {
        std::set<std::pair<std::string, int>> found;
        for (const Json& each : json.at("boundaries"))
            found.emplace(each.at("op"), integerOf(each.at("rows")).value_or(0));
        return found;
    }
};

TEST_F(RealMap, FindsWhereBlasAndTiledAttentionTakeOver) {
    const Json json = mapOf(tiny("dense", "-ub 70 -c 256"), 1);
    if (json["map"]["backends"] != Json{"CPU", "BLAS"})
        GTEST_SKIP() << "SKIPPED in part: these are the boundaries of a build with BLAS, such as conda-forge's";
    EXPECT_THAT(boundariesIn(json),
                testing::ElementsAre(testing::Pair("FLASH_ATTN_EXT", 64), testing::Pair("MUL_MAT", 32)));
    EXPECT_EQ(json["map"]["most_rows"], 70);
    EXPECT_TRUE(json["map"]["wrong_kernels"].empty());
}

TEST_F(RealMap, FindsNoneWhereEachStepHasOneRow) {
    EXPECT_TRUE(boundariesIn(mapOf(tiny("experts", "-ub 1 -c 256"), 0)).empty());
}

TEST_F(RealMap, CoversEveryOperatorOfAHybridModelAndOfAttentionInParts) {
    const Json json = mapOf(tiny("hybrid-delta", "-ub 40 -c 512 -fa off"), 1);
    EXPECT_TRUE(json["map"]["wrong_kernels"].empty());
}

TEST_F(RealMap, TellsAPlantedWrongKernelFromRounding) {
    const Json wrong = mapOf(withPlantedFault(tiny("dense", "-ub 16 -c 256"), "wrong"), 1)["map"]["wrong_kernels"];
    ASSERT_EQ(wrong.size(), 1U);
    EXPECT_EQ(wrong[0]["weights"], "blk.0.ffn_down.weight");
    EXPECT_EQ(wrong[0]["rows"], 5);
    EXPECT_NEAR(wrong[0]["float64_error"].get<double>(), 0.5, 1e-3);
}

TEST_F(RealMap, FindsTheBoundariesOfTheAvx2Build) {
    const char* server = std::getenv("NEARTIE_AVX2_LLAMA_SERVER");
    if (server == nullptr)
        GTEST_SKIP() << "SKIPPED: set NEARTIE_AVX2_LLAMA_SERVER, or use ./run engines";
    const auto boundariesFor = [&](const char* model) {
        return boundariesIn(mapOf({.command = {server, "-m", std::getenv(model), "-c", "1024", "-t", "1"}}, 1));
    };
    EXPECT_THAT(boundariesFor("NEARTIE_F16_MODEL"), Contains(testing::Pair("MUL_MAT", 2)));
    EXPECT_THAT(boundariesFor("NEARTIE_Q4_MODEL"), testing::AllOf(Contains(testing::Pair("MUL_MAT", 4)),
                                                                  testing::Not(Contains(testing::Pair("MUL_MAT", 2)))));
}

} // namespace
} // namespace neartie::test
