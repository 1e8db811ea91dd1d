# A healthy program for JRuby: blocks, JSON, CSV and a template. It prints ROUND now and then, until it is ended.
require 'csv'
require 'erb'
require 'json'
require 'set'

Order = Struct.new(:id, :region, :price, :tags)

class Invoice
  ERB.new("<% totals.each do |region, sum| %><%= region %>: <%= format('%.2f', sum) %>\n<% end %>")
     .def_method(self, 'render(totals)')
end

def make_orders(random)
  (1..200).map do |id|
    price = id % 3 == 0 ? random.rand(500.0) : random.rand(500)
    Order.new(id, %w[north south east].sample(random: random), price, ['new', "lot#{id % 7}"])
  end
end

def totals_of(rows)
  wanted = rows.select { |row| row['tags'].any? { |tag| tag.match?(/lot[1-5]/) } }
  wanted.group_by { |row| row['region'] }.transform_values { |group| group.sum { |row| row['price'] } }
end

random = Random.new(1)
$stdout.sync = true
0.step do |round|
  orders = make_orders(random)
  totals = totals_of(JSON.parse(JSON.generate(orders.map(&:to_h))))
  table = CSV.generate { |csv| orders.sort_by(&:price).first(40).each { |order| csv << order.to_a.flatten } }
  raise 'rows were lost' unless CSV.parse(table).map(&:first).to_set.size == 40
  raise 'a region is missing' unless Invoice.new.render(totals).include?('north')

  puts 'ROUND' if (round % 10).zero?
end
